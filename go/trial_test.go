package pyritetest

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// trial stands for a user's test, so that its failure can be looked at.
type trial struct {
	testing.TB
	output   strings.Builder
	failed   bool
	cleanups []func()
}

func (t *trial) Cleanup(f func())             { t.cleanups = append(t.cleanups, f) }
func (t *trial) Failed() bool                 { return t.failed }
func (t *trial) Log(a ...any)                 { fmt.Fprintln(&t.output, a...) }
func (t *trial) Logf(text string, a ...any)   { t.Log(fmt.Sprintf(text, a...)) }
func (t *trial) Errorf(text string, a ...any) { t.failed = true; t.Logf(text, a...) }
func (t *trial) Fatalf(text string, a ...any) { t.Errorf(text, a...); runtime.Goexit() }
func (t *trial) Fatal(a ...any)               { t.Fatalf("%s", fmt.Sprint(a...)) }

func try(t *testing.T, test func(testing.TB)) *trial {
	it := &trial{TB: t}
	apart := func(f func()) {
		done := make(chan struct{})
		go func() { defer close(done); f() }()
		<-done
	}
	apart(func() { test(it) })
	for _, cleanup := range slices.Backward(it.cleanups) {
		apart(cleanup)
	}
	return it
}

// failure gives the output of a test that must fail, saying all of these.
func failure(t *testing.T, test func(testing.TB), says ...string) string {
	t.Helper()
	it := try(t, test)
	output := it.output.String()
	if !it.failed {
		t.Fatalf("it passed:\n%s", output)
	}
	for _, words := range says {
		if !strings.Contains(output, words) {
			t.Errorf("%q is not in:\n%s", words, output)
		}
	}
	return output
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
