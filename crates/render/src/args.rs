//! A frame on the device: what launch code is given.

use bytemuck::{Pod, Zeroable};
use cpu_ref::render::Image;
use cpu_ref::scene::Shading;
use exercise::Stage;
use gpu_common::{ByValue, Call, Device, Result, Slice};

use crate::Frame;
use crate::motion::Motion;

/// The two arguments of the kernels, and the means to move the scene on.
pub struct Args {
    /// To be passed by value.
    pub scene: DeviceScene,
    /// Uninitialised at the start of each run.
    pub image: Slice<[f32; 4]>,
    motion: Option<Motion>,
}

/// `Scene` of `kernels/include/scene.cuh`. A test holds the two to one layout.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct DeviceScene {
    /// The address of the centres.
    pub position: u64,
    /// The address of the radii.
    pub radius: u64,
    /// The address of the colours.
    pub color: u64,
    /// The length of each of those arrays.
    pub circles: i32,
    /// Pixels in a row.
    pub width: i32,
    /// The number of rows.
    pub height: i32,
    /// 0 for flat shading and 1 for snow.
    pub shading: i32,
}

impl Args {
    pub(crate) fn stage<'a>(stage: &mut Stage<'a>, frame: &'a Frame) -> Result<Self> {
        let Frame {
            scene,
            width,
            height,
        } = frame;
        let position = stage.input("scene.position", &scene.position)?;
        let radius = stage.input("scene.radius", &scene.radius)?;
        let on_device = DeviceScene {
            position: position.address(),
            radius: radius.address(),
            color: stage.input("scene.color", &scene.color)?.address(),
            circles: scene.len() as i32,
            width: *width as i32,
            height: *height as i32,
            shading: match scene.shading {
                Shading::Flat => 0,
                Shading::Snow => 1,
            },
        };
        let motion = Motion::stage(stage, scene, position, radius)?;
        Ok(Self {
            scene: on_device,
            image: stage.output("image", width * height)?,
            motion,
        })
    }

    /// The arguments of `render_circles`.
    pub(crate) fn call(&self) -> Call {
        Call::new().with(ByValue(self.scene)).with(self.image)
    }

    /// The image's width and height.
    pub(crate) fn size(&self) -> (usize, usize) {
        (self.scene.width as usize, self.scene.height as usize)
    }

    /// Queues the kernel that moves the scene on by one frame, if it moves.
    pub fn advance(&self) -> Result<()> {
        self.motion.as_ref().map_or(Ok(()), Motion::advance)
    }

    /// Fetches the image.
    pub fn download(&self, device: &Device) -> Result<Image> {
        let pixels = device.read(self.image)?;
        // Alpha may be left unwritten. Only where it was not can the simulator be asked about the
        // whole image; elsewhere, poison in a colour shows as a wrong pixel.
        if !device.is_card() && pixels.iter().all(|[.., alpha]| (0.5..=1.0).contains(alpha)) {
            device.read_output(self.image)?;
        }
        let (width, height) = self.size();
        Ok(Image::from_pixels(width, height, pixels))
    }
}
