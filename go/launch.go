package pyritetest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const ready = "listening on "

// Start runs `pyrite sim` on a free port until the test and its subtests have ended.
// Its timing is instant unless a flag says otherwise.
func Start(t testing.TB, flags ...string) *World {
	t.Helper()
	if !hasFlag(flags, "--timing") && !hasFlag(flags, "--config") {
		flags = append([]string{"--timing=instant"}, flags...)
	}
	return Connect(t, serve(t, "sim", flags).announced(ready))
}

// UpOptions are the flags of `pyrite up`.
type UpOptions struct {
	// Hosts is how many to make, named host-0 onward.
	Hosts int
	// Namespace is where the hosts go; "default" unless given.
	Namespace string
	// CRDs are files or folders of more definitions to install.
	CRDs []string
	// Kubeconfig is the text of a kubeconfig, such as the KubeConfig of envtest's Environment.
	// Without it, pyrite starts an API server from KUBEBUILDER_ASSETS or the PATH.
	Kubeconfig []byte
	// Operator is a command to run in place of pyrite's operator.
	Operator []string
	// Flags are any others.
	Flags []string
}

// Cluster is a `pyrite up`: its simulator, and the way to its API server.
type Cluster struct {
	*World
	// Kubeconfig is the path of a file.
	Kubeconfig string
}

// Up runs `pyrite up` until the test has ended, and returns once the hosts are available.
// Register the end of a cluster of your own with t.Cleanup before this, so that it ends later.
func Up(t testing.TB, options UpOptions) *Cluster {
	t.Helper()
	flags := append(slices.Clone(options.Flags), fmt.Sprint("--hosts=", options.Hosts))
	if options.Namespace != "" {
		flags = append(flags, "--namespace="+options.Namespace)
	}
	for _, path := range options.CRDs {
		flags = append(flags, "--crds="+path)
	}
	if options.Kubeconfig != nil {
		file := filepath.Join(t.TempDir(), "kubeconfig")
		must(t, os.WriteFile(file, options.Kubeconfig, 0o600))
		flags = append(flags, "--kubeconfig="+file)
	}
	if len(options.Operator) > 0 {
		flags = append(flags, "--operator="+shellWords(options.Operator))
	}
	p := serve(t, "up", flags)
	url := p.announced(ready)
	kubeconfig := p.announced("kubeconfig ")
	return &Cluster{Connect(t, url), kubeconfig}
}

func shellWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}
