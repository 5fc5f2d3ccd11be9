#!/usr/bin/env bash
# Gradescope runs this once, with the network, to build the autograder's image.
set -euo pipefail

if ! python3 -m pip --version >/dev/null 2>&1; then
    apt-get update
    apt-get install -y python3-pip
fi
chmod +x /autograder/source/gpulab
GPULAB_CACHE=/autograder/cache /autograder/source/gpulab doctor --fetch
