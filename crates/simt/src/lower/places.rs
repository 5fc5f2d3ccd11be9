//! Chooses the source line to blame for each instruction.

use std::collections::HashMap;
use std::sync::Arc;

use ptx::{LocationId, Module};

use crate::kernel::{Line, Place, PlaceId};

/// The place of code with no line information, and the caller of an entry point.
pub(super) const NOWHERE: PlaceId = 0;

pub(super) struct Places<'a> {
    module: &'a Module,
    /// `None` for the headers that come with the compiler, whose lines mean nothing to a user.
    files: Vec<Option<Arc<str>>>,
    /// Whether each file is one of the libraries'.
    libraries: Vec<bool>,
    list: Vec<Place>,
    ids: HashMap<Place, PlaceId>,
}

impl<'a> Places<'a> {
    pub(super) fn new(module: &'a Module) -> Self {
        let files = module.files.iter();
        Self {
            module,
            files: files
                .map(|path| (!is_supplied(path)).then(|| path.as_str().into()))
                .collect(),
            libraries: module.files.iter().map(|path| is_library(path)).collect(),
            list: vec![Place::default()],
            ids: HashMap::new(),
        }
    }

    /// The place of `location` in a function that was called from `call`.
    pub(super) fn locate(&mut self, location: Option<LocationId>, call: PlaceId) -> PlaceId {
        let chain = std::iter::successors(location, |&id| self.module.location(id).inlined_at);
        let chain: Vec<_> = chain.collect();
        chain
            .into_iter()
            .rev()
            .fold(call, |call, id| self.enter(id, call))
    }

    /// Whether a location is a line of the user's own.
    pub(super) fn is_users(&self, id: LocationId) -> bool {
        let location = self.module.location(id);
        location.line != 0 && self.is_users_file(location.file)
    }

    pub(super) fn is_users_file(&self, file: u32) -> bool {
        matches!(self.files.get(file as usize), Some(Some(_)))
    }

    /// Whether a location is in a library or is the user's own. An intrinsic's is neither.
    pub(super) fn is_library(&self, location: Option<LocationId>) -> Option<bool> {
        let mut chain = std::iter::successors(location, |&id| self.module.location(id).inlined_at);
        chain.find_map(|id| {
            let is_library =
                self.libraries.get(self.module.location(id).file as usize) == Some(&true);
            (is_library || self.is_users(id)).then_some(is_library)
        })
    }

    fn enter(&mut self, id: LocationId, call: PlaceId) -> PlaceId {
        let location = self.module.location(id);
        let file = self.files.get(location.file as usize).cloned().flatten();
        let Some(file) = file.filter(|_| location.line != 0) else {
            return call;
        };
        let outer = self.get(call);
        let caller = match &outer.caller {
            None if call != NOWHERE && outer.line.file != file => Some(outer.line.clone()),
            caller => caller.clone().filter(|caller| caller.file != file),
        };
        let number = location.line;
        let place = Place {
            line: Line { file, number },
            caller,
        };
        *self.ids.entry(place).or_insert_with_key(|place| {
            self.list.push(place.clone());
            self.list.len() as PlaceId - 1
        })
    }

    pub(super) fn get(&self, id: PlaceId) -> &Place {
        &self.list[id as usize]
    }

    pub(super) fn into_list(self) -> Vec<Place> {
        self.list
    }
}

/// Whether a file is the compiler's, ours, or one of NVIDIA's headers.
fn is_supplied(path: &str) -> bool {
    /// How the paths of NVIDIA's headers start, inside their `include` folder.
    const NVIDIAS: &str = "cccl/ cooperative_groups crt/ cub/ cuComplex.h cuda/ cuda_awbarrier cuda_bf16. cuda_fp \
        cuda_pipeline curand_ device_atomic_functions. nv/ sm_ texture_ thrust/ vector_functions.";
    let path = path.replace('\\', "/");
    let name = path.rsplit('/').next().unwrap_or(&path);
    let is_nvidias = |(_, inside): (_, &str)| {
        NVIDIAS
            .split_whitespace()
            .any(|start| inside.starts_with(start))
    };
    name.starts_with('<')
        || name.starts_with("__nv_")
        || path.contains("gpulab-std/")
        || path.rsplit_once("/include/").is_some_and(is_nvidias)
}

/// Whether a file belongs to Thrust, CUB, libcu++ or cooperative groups.
fn is_library(path: &str) -> bool {
    const FOLDERS: [&str; 5] = ["cccl/", "cooperative_groups", "cub/", "cuda/", "thrust/"];
    let path = path.replace('\\', "/");
    let inside = path.rsplit_once("/include/").map(|(_, inside)| inside);
    is_supplied(&path)
        && inside.is_some_and(|inside| FOLDERS.iter().any(|it| inside.starts_with(it)))
}
