// Package webgpu is the back end on WGSL compute shaders, through Vulkan, Metal
// or Direct3D 12. The kernels are in package shaders.
//
// A program is a recorded list of kernel launches, with the buffers that they use.
// Methods that "record" only add to that list; nothing runs until submit. A program is
// built for each shape of work and kept, so a step is an upload of θ, one submission
// and one read-back. It runs a batch of chunks at once, each with its own θ.
//
// In comments S counts the chunks of a batch, T the rows (token positions) of a chunk,
// C is the model's width, V its vocabulary, and R and F are the head's rank and features.
//
// The build tag of the files lists the platforms for which wgpu ships a library.
package webgpu
