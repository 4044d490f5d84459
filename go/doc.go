// Package pyritetest starts pyrite, the Ironic simulator, for a test, in the manner of httptest.
//
// Whatever it starts or makes ends with the test that asked for it. A call that is refused, or
// a wait that runs out of time, fails that test with the simulator's own sentence, so make such
// calls from the test's goroutine. [World.Admin], [World.TryIronic] and [World.TryWait] return
// the error instead. A test that fails logs the end of the journal.
//
// The program is the one that PYRITE_BINARY names, or else pyrite on the PATH.
package pyritetest

// Ptr is for the fields in which 0 or false differs from leaving them out.
func Ptr[T any](value T) *T { return &value }
