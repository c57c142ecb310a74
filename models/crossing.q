// The train gets across.
E<> Train.crossing

// The gate is closed by then, which this model breaks.
A[] Train.crossing imply Gate.closed
