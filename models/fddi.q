// Only the station that holds the token sends.
A[] forall (i : station_t) Station(i).AwaitOdd || Station(i).AwaitEven || Ring.next == i

// The token comes back within twice the target rotation time.
A[] Station(0).AwaitEven imply Station(0).odd <= 2 * TARGET

// The last station gets to send asynchronous traffic.
E<> Station(N - 1).AsyncOdd

A[] not deadlock
