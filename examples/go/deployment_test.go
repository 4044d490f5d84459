package example

import (
	"testing"

	pyrite "pyrite.invalid/pyritetest"
)

func TestAFrozenDeploymentGoesOnOnceItIsReleased(t *testing.T) {
	worker := pyrite.NodeSpec{Name: "worker", Image: "http://images.test/os.qcow2"}
	sim := pyrite.Start(t).Sandbox(t, pyrite.Config{Fleet: []pyrite.NodeSpec{worker}})

	hold := sim.Pause(pyrite.When{Step: "write_image"})
	sim.Ironic("PUT", "/v1/nodes/worker/states/provision", map[string]string{"target": "active"})
	hold.Wait()
	if image := sim.Server("worker").Image; image != "" {
		t.Errorf("%s is written already", image)
	}

	hold.Remove()
	sim.Wait(pyrite.Wait{Node: "worker", State: "active"})
	if image := sim.Server("worker").Image; image != worker.Image {
		t.Errorf("the server has %q", image)
	}
}
