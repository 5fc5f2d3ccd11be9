//! Hands each problem's arrays to its CPU twins.

use bytemuck::Pod;
use cpu_ref::tensors::{parallel, serial};
use manifest::{Arrays, Cores, Input};

pub(crate) fn convolution(cores: Cores, input: &Input, output: &mut Arrays) {
    let twin = match cores {
        Cores::One => serial::convolution,
        Cores::All => parallel::convolution,
    };
    let [picture, filter] = ["in", "filter"].map(|it| input.arrays.get(it));
    twin(
        picture,
        filter,
        input.count("columns"),
        output.get_mut("out"),
    );
}

pub(crate) fn matmul<T: Pod + Into<f64>>(cores: Cores, input: &Input, output: &mut Arrays) {
    let twin = match cores {
        Cores::One => serial::matmul::<T>,
        Cores::All => parallel::matmul::<T>,
    };
    let [a, b] = ["a", "b"].map(|it| input.arrays.get(it));
    twin(
        a,
        b,
        ["n", "k"].map(|it| input.count(it)),
        output.get_mut("c"),
    );
}

pub(crate) fn softmax(cores: Cores, input: &Input, output: &mut Arrays) {
    let twin = match cores {
        Cores::One => serial::softmax,
        Cores::All => parallel::softmax,
    };
    twin(
        input.arrays.get("in"),
        input.count("columns"),
        output.get_mut("out"),
    );
}

pub(crate) fn attention(cores: Cores, input: &Input, output: &mut Arrays) {
    let twin = match cores {
        Cores::One => serial::attention,
        Cores::All => parallel::attention,
    };
    let arrays = ["q", "k", "v"].map(|it| input.arrays.get(it));
    twin(arrays, input.count("n"), output.get_mut("out"));
}
