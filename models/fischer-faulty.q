// Mutual exclusion, which this model breaks.
A[] not (P(1).critical && P(2).critical)
