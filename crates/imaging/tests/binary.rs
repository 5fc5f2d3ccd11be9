//! `imaging`, run as a student would, on pictures of each kind.

use std::fs;
use std::process::Command;

use exercise::{Exercise, REFERENCE};
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageEncoder, Luma, Rgb, RgbImage, Rgba, RgbaImage};
use imaging::{BLUR, GRAYSCALE};
use tempfile::TempDir;

/// A folder to work in.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn save(&self, name: &str, picture: impl Into<DynamicImage>) {
        picture.into().save(self.0.path().join(name)).unwrap();
    }

    fn open(&self, name: &str) -> DynamicImage {
        image::open(self.0.path().join(name)).unwrap()
    }

    #[track_caller]
    fn expect(&self, arguments: &str, code: i32, phrase: &str) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_imaging"));
        command.current_dir(&self.0).arg("--device=sim");
        let ran = command.args(arguments.split(' ')).output().unwrap();
        let said = String::from_utf8([ran.stdout, ran.stderr].concat()).unwrap();
        assert!(
            ran.status.code() == Some(code) && said.contains(phrase),
            "{said}"
        );
    }

    /// Runs the reference from `input` to `output`, and opens the result.
    #[track_caller]
    fn filter(&self, filter: &str, input: &str, output: &str) -> DynamicImage {
        self.expect(
            &format!("{filter} {input} {output} --solution reference"),
            0,
            "correct",
        );
        self.open(output)
    }
}

/// 32 x 16, white on the left and black on the right, with a note to turn it a quarter clockwise.
fn phone_photo() -> Vec<u8> {
    const ORIENTATION_6: &[u8] = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let stored = RgbImage::from_fn(32, 16, |x, _| Rgb([if x < 16 { 255 } else { 0 }; 3]));
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new(&mut bytes);
    encoder.set_exif_metadata(ORIENTATION_6.to_vec()).unwrap();
    stored.write_with_encoder(encoder).unwrap();
    bytes
}

#[test]
fn a_phones_photo_is_turned_upright_whatever_its_name() {
    let folder = Folder::new();
    folder.write("photo.png", phone_photo());
    let gray = folder
        .filter("grayscale", "photo.png", "gray.png")
        .into_luma8();
    assert_eq!(gray.dimensions(), (16, 32));
    assert!(gray[(8, 4)][0] > 240 && gray[(8, 28)][0] < 15);
    let small = folder.filter("blur --fit 8", "photo.png", "small.jpg");
    assert_eq!((small.width(), small.height()), (4, 8));
}

#[test]
fn each_channel_is_blurred_by_itself() {
    let folder = Folder::new();
    folder.write("in.ppm", "P3\n3 1\n255\n90 0 0  0 60 0  0 0 30\n");
    let blurred = folder.filter("blur", "in.ppm", "out.ppm");
    assert_eq!(blurred.as_bytes(), [45, 30, 0, 30, 20, 10, 0, 30, 15]);
}

#[test]
fn what_is_transparent_lends_no_colour() {
    let folder = Folder::new();
    let red_beside_unseen_green = [Rgba([255, 0, 0, 255]), Rgba([0, 255, 0, 0])];
    folder.save(
        "in.png",
        RgbaImage::from_fn(2, 1, |x, _| red_beside_unseen_green[x as usize]),
    );
    assert_eq!(
        folder.filter("blur", "in.png", "a.png").as_bytes(),
        [255, 0, 0, 127].repeat(2)
    );
    assert_eq!(
        folder.filter("blur", "in.png", "b.ppm").as_bytes(),
        [255, 128, 128].repeat(2)
    );
    assert_eq!(
        folder.filter("grayscale", "in.png", "c.png").as_bytes(),
        [53, 255, 181, 0]
    );
}

#[test]
fn a_wrong_result_is_explained_and_saved() {
    let folder = Folder::new();
    folder.write("in.ppm", "P3\n1 1\n255\n255 0 0\n");
    let run = "grayscale in.ppm out.png --kernels kernels";
    folder.write("kernels/imaging/blur.cu", "");
    folder.expect(run, 1, "not started");
    let kernel =
        "__global__ void grayscale(const char* rgb, char* gray, int w, int h) { *gray = 7; }";
    folder.write("kernels/imaging/grayscale.cu", kernel);
    folder.expect(run, 1, "`gray[0]` is 7, and should be 53");
    assert_eq!(folder.open("out.png").into_luma8()[(0, 0)], Luma([7]));
}

#[test]
fn unusable_files_are_refused_with_the_reason() {
    let (folder, photo) = (Folder::new(), phone_photo());
    for (contents, reason) in [
        (&photo[..photo.len() - 10], "stops before the end"),
        (b"P6\n4 4\n255\nabc", "damaged"),
        (b"P6\n99999 99999\n255\n", "120,000,000 pixels"),
        (b"", "not a PNG, JPEG or PPM"),
    ] {
        folder.write("in.jpg", contents);
        folder.expect("blur in.jpg out.png", 2, reason);
    }
    folder.expect("blur in.jpg ./in.jpg", 2, "the picture itself");
    folder.expect("blur in.jpg out.bmp", 2, ".png, .jpg or .ppm");
    folder.expect("blur in.jpg out.png --radius 1001", 2, "1000");
}

#[test]
fn a_students_own_launches_are_used() {
    let folder = Folder::new();
    folder.save(
        "in.png",
        RgbImage::from_fn(7, 4, |x, y| Rgb([(x * x * y) as u8; 3])),
    );
    let grayscale = include_str!("../../../kernels/imaging/solutions/reference/grayscale.cu");
    let blur = include_str!("../../../kernels/imaging/solutions/reference/blur.cu");
    for (name, reference, problem, arguments) in [
        (
            "grayscale",
            grayscale,
            &GRAYSCALE,
            "rgb, gray, width, height",
        ),
        ("blur", blur, &BLUR, "in, out, width, height, radius"),
    ] {
        let host = problem.host_signatures(REFERENCE)[0];
        let kernel = reference.replace(&format!("void {name}("), "void own(");
        let launch = format!("{host} {{ own<<<dim3(1, height), width>>>({arguments}); }}");
        folder.write(&format!("kernels/imaging/{name}.cu"), kernel + &launch);
        folder.expect(&format!("{name} in.png out.png -r 2"), 0, "correct");
    }
}
