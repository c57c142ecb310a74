// Frames can collide.
E<> Station(0).Sending && Station(1).Sending

// A collision is noticed within one round trip.
A[] Station(0).Sending && Station(1).Sending imply Station(0).x < 2 * SPREAD

// A frame can get through.
E<> Station(0).Sending && Station(0).x == FRAME

A[] not deadlock
