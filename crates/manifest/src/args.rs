//! A case's arguments on the device, as a host function or launch code is given them.

use exercise::Stage;
use gpu_common::{Argument, ArgumentKind, Call, Device, Launcher, Result, Shape, Slice};

use crate::array::{Arrays, NO_SUCH_ARRAY};
use crate::formula::Scope;
use crate::input::Input;
use crate::instance::ArrayPlan;
use crate::signature::{Parameter, Signature};

/// A case's arguments, with its arrays on the device.
pub struct Args {
    pub(crate) signature: &'static str,
    scalars: Scope,
    /// In the order of the signature.
    passed: Vec<Passed>,
    arrays: Vec<(ArrayPlan, Slice<u8>)>,
}

#[derive(Clone)]
struct Passed(Vec<u8>, ArgumentKind);

impl Argument for Passed {
    fn bytes(&self) -> &[u8] {
        &self.0
    }

    fn kind(&self) -> ArgumentKind {
        self.1
    }
}

impl Args {
    pub(crate) fn stage<'a>(
        input: &'a Input,
        stage: &mut Stage<'a>,
        signature: &'static Signature,
    ) -> Result<Self> {
        let (mut passed, mut arrays) = (Vec::new(), Vec::new());
        for parameter @ Parameter { name, ty, .. } in &signature.parameters {
            let mut plans = input.instance.arrays.iter();
            passed.push(match plans.find(|it| it.parameter.name == *name) {
                Some(plan) => {
                    let memory = ty.stage(stage, name, input.arrays.find(name), plan.len)?;
                    arrays.push((plan.clone(), memory));
                    Passed(Argument::bytes(&memory).to_vec(), memory.kind())
                }
                None => Passed(
                    ty.bytes_of(input.instance.scalars[name]),
                    match parameter.is_whole() {
                        true => ArgumentKind::Integer,
                        false => ArgumentKind::Float,
                    },
                ),
            });
        }
        Ok(Self {
            signature: &signature.text,
            scalars: input.instance.scalars.clone(),
            passed,
            arrays,
        })
    }

    /// As [`Input::count`].
    pub fn count(&self, name: &str) -> usize {
        self.scalars[name].float() as usize
    }

    /// One of the arrays. It panics if there is none of that name.
    pub fn array<T>(&self, name: &str) -> Slice<T> {
        let found = self.arrays.iter().find(|(it, _)| it.parameter.name == name);
        found.expect(NO_SUCH_ARRAY).1.cast()
    }

    /// Launches a kernel that has the very parameters of the host function.
    pub fn launch(&self, launcher: &Launcher<'_>, kernel: &str, shape: Shape) -> Result<()> {
        let arguments: Vec<_> = self.passed.iter().map(|it| it as &dyn Argument).collect();
        launcher.launch(kernel, shape, &arguments)
    }

    pub(crate) fn call(&self) -> Call {
        self.passed.iter().cloned().fold(Call::new(), Call::with)
    }

    pub(crate) fn read_outputs(&self, device: &Device) -> Result<Arrays> {
        let outputs = self.arrays.iter().filter(|(plan, _)| plan.leeway.is_some());
        let read = |(plan, memory): &(ArrayPlan, Slice<u8>)| {
            let Parameter { name, ty, .. } = &plan.parameter;
            Ok((name.clone(), ty.read_output(device, *memory)?))
        };
        outputs.map(read).collect::<Result<_>>().map(Arrays)
    }
}
