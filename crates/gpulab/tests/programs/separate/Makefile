# As an old course would write it: a fixed folder, a retired card, an archive, a device link, and g++.
CUDA_PATH = /usr/local/cuda-8.0
NVCCFLAGS = -O3 -m64 -std=c++0x -gencode arch=compute_30,code=sm_30 -gencode arch=compute_35,code=sm_35

program: main.o show.o device.o libramp.a
	g++ -o $@ $^ -L$(CUDA_HOME)/lib64 -lcudart

device.o: main.o libramp.a
	nvcc $(NVCCFLAGS) -dlink -o $@ $^

libramp.a: ramp.o
	nvcc -lib -o $@ $^

%.o: %.cu ramp.cuh
	$(CUDA_PATH)/bin/nvcc $(NVCCFLAGS) -dc -o $@ $<
