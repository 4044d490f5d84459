#!/usr/bin/env bash
# Freezes a deployment, shows why it stands still, makes it fail, and deploys again.
set -euo pipefail

# The first line comes once the simulator is ready, and ends with its address.
exec 3< <(exec pyrite sim --listen 127.0.0.1:0 --nodes 1)
simulator=$!
trap 'kill "$simulator"' EXIT
read -r _ _ PYRITE_URL <&3
export PYRITE_URL

ironic() {
  curl --fail --silent --show-error --output /dev/null --request "$1" "$PYRITE_URL/v1/nodes/$2" \
    --header 'Content-Type: application/json' --header 'OpenStack-API-Version: baremetal 1.110' \
    --data "$3"
}

# Stands for the code under test.
deploy() {
  ironic PATCH "$1" '[{"op": "add", "path": "/instance_info", "value": {
    "image_source": "http://images.test/os.qcow2", "image_checksum": "http://images.test/os.sha256"}}]'
  ironic PUT "$1/states/provision" '{"target": "active"}'
}

# A wait that times out ends the script, and says what it saw.
pyrite ctl pause node-0 --step write_image --name hold
deploy node-0
pyrite ctl wait --rule hold
pyrite ctl nodes

pyrite ctl fail node-0 --step write_image --error 'disk full' --times 1
pyrite ctl rules remove hold
pyrite ctl wait node-0 --state 'deploy failed' --unlocked

deploy node-0
pyrite ctl wait node-0 --state active
pyrite ctl journal node-0 --no-reads
