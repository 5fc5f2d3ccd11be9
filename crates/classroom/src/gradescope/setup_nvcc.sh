
# The course has native_host = true.
apt-get update
apt-get install -y g++
GPULAB_CACHE=/autograder/cache /autograder/source/gpulab doctor --fetch-nvcc
