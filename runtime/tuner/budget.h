// What tuning may cost a process. This is arithmetic alone: times, in seconds, come from outside.
#pragma once

#include <stdbool.h>

// A zeroed one has earned and spent nothing.
typedef struct Budget {
    double launched; // the device time of all launches so far, finished or not
    double balance;  // what variants have saved, less what tuning has cost
} Budget;

// Something that the tuner could do, such as a compile or a trial.
typedef struct Offer {
    double price;
    double gain;     // the time that it is expected to save
    double security; // how much may be borrowed for it, since its gain has been measured
} Offer;

// Whether it promises several times its price.
bool offer_is_good(Offer offer);

// The part of a time that tuning may add to it.
double budget_share(double seconds);

void budget_earn(Budget *budget, double launched, double saved);

// What is left to spend, in a process of this age. It is negative after something cost more than its price.
double budget_left(const Budget *budget, double age);

// Whether the offer is worth its price and can be paid for, with the help of credit from earlier runs.
bool budget_affords(const Budget *budget, double age, double carried, Offer offer);
