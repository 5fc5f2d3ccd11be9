// One warp reads shared memory at a stride, for the lesson `bank-conflicts`.
// Each word holds its own index, so a lane's result says which word it read.
//
// Handout: docs/student/course/lab.md

__global__ void read_strided(int stride, int word_count, int* words_read) {
    extern __shared__ int words[];
    // Neighbouring lanes write neighbouring words, so any conflict comes from the read below.
    for (int word = threadIdx.x; word < word_count; word += blockDim.x) words[word] = word;
    __syncthreads();  // every word is in place
    words_read[threadIdx.x] = words[threadIdx.x * stride];
}
