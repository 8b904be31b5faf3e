// Package webgpu is the back end on WGSL compute shaders, through Vulkan, Metal
// or Direct3D 12. The kernels are in package shaders.
//
// A program is a recorded list of kernel launches, with the buffers that they use.
// Methods that "record" only add to that list, and need no device; nothing runs until
// submit. A program is built for each shape of work and kept. It runs a batch of chunks
// at once, each with its own θ. All that is asked of a device goes through a driver.
//
// In comments S counts the chunks of a batch, T the rows (token positions) of a chunk,
// C is the model's width, V its vocabulary, and R and F are the head's rank and features.
//
// The build tag of wgpu.go lists the platforms for which wgpu ships a library.
package webgpu
