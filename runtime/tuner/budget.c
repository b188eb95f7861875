// A process may take 5% longer than it would untuned. The share is less, since prices are only estimates.
#include "runtime/tuner/budget.h"

#include <math.h>

static const double share = 0.04;

// A program that waits for something other than the device gains less than its kernels do.
static const double saved_share = 0.5;

// Offers that promise less leave half the credit to those that promise more.
static const double good_return = 4;

double budget_share(double seconds) { return share * seconds; }

void budget_earn(Budget *budget, double launched, double saved) {
    budget->launched += launched;
    budget->balance += saved_share * saved;
}

double budget_left(const Budget *budget, double age) {
    return budget_share(fmax(age, budget->launched)) + budget->balance;
}

bool offer_is_due(Offer offer, double left) {
    double reserve = offer.gain < good_return * offer.price ? offer.price : 0;
    return offer.gain >= offer.price && offer.price + reserve <= fmax(left, 0) + offer.security;
}
