package pyritetest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const remedy = "put pyrite " + Version + " on the PATH, or set PYRITE_BINARY to it"

// binary finds the pyrite that goes with this module.
func binary(t testing.TB) string {
	t.Helper()
	name := cmp.Or(os.Getenv("PYRITE_BINARY"), "pyrite")
	path, err := exec.LookPath(name)
	if err != nil {
		t.Fatalf("there is no program %s: %s", name, remedy)
	}
	if err := checkVersion(path); err != nil {
		t.Fatalf("%s %v: %s", path, err, remedy)
	}
	return path
}

func checkVersion(path string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	said, err := exec.CommandContext(ctx, path, "--version").Output()
	if err != nil {
		return fmt.Errorf("does not run (%w)", err)
	}
	if version, _, _ := strings.Cut(string(said), "\n"); version != "pyrite "+Version {
		return fmt.Errorf("says that it is %q", version)
	}
	return nil
}
