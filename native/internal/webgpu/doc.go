// Package webgpu is the back end on WGSL compute shaders, through Vulkan, Metal
// or Direct3D 12.
//
// A program is a recorded list of kernel launches, with the buffers that they
// use. One is built for each shape of work and kept, so a step is an upload of
// θ, one submission and one read. Chunks that run together are chunks.
//
// In comments S counts the chunks, T the rows of a chunk, C is the model's width,
// V its vocabulary, and R and F are the head's rank and features.
package webgpu
