// A process may take 5% longer than it would untuned. The share is less, since prices are only estimates.
#include "runtime/tuner/budget.h"

#include <math.h>

static const double share = 0.04;

// A program that waits for something other than the device gains less than its kernels do.
static const double saved_share = 0.5;

// Offers that promise less get a smaller share. So they never starve the good ones, and a program with
// nothing to gain loses little.
static const double good_return = 5, meagre_share = 0.015;

bool offer_is_good(Offer offer) { return offer.gain >= good_return * offer.price; }

double budget_share(double seconds) { return share * seconds; }

void budget_earn(Budget *budget, double launched, double saved) {
    budget->launched += launched;
    budget->balance += saved_share * saved;
}

double budget_left(const Budget *budget, double age) {
    return budget_share(fmax(age, budget->launched)) + budget->balance;
}

bool budget_affords(const Budget *budget, double age, double carried, Offer offer) {
    double left = offer_is_good(offer) ? budget_left(budget, age)
                                       : meagre_share * fmax(age, budget->launched) + budget->balance;
    return offer.gain >= offer.price && offer.price <= fmax(left, 0) + carried + offer.security;
}
