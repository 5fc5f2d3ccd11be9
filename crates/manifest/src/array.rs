//! Arrays on the host, whose types are known only once a manifest has been read.

use std::any::Any;

use bytemuck::Pod;

/// A `Vec` of any element.
pub(crate) struct Array(Box<dyn Elements>);

trait Elements: Any + Sync {
    fn bytes(&self) -> &[u8];
}

impl<T: Pod + Sync> Elements for Vec<T> {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }
}

pub(crate) const NO_SUCH_ARRAY: &str = "an array is called what its function calls it";
const WRONG_TYPE: &str = "an array is used as the type that its function declares";

impl Array {
    pub(crate) fn new<T: Pod + Sync>(elements: Vec<T>) -> Self {
        Self(Box::new(elements))
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        self.0.bytes()
    }

    pub(crate) fn elements<T: Pod>(&self) -> &[T] {
        let any: &dyn Any = &*self.0;
        any.downcast_ref::<Vec<T>>().expect(WRONG_TYPE)
    }
}

/// Some of a function's arrays, by the names of their parameters.
pub struct Arrays(pub(crate) Vec<(String, Array)>);

impl Arrays {
    /// The elements of one. It panics unless there is one of that name and type.
    pub fn get<T: Pod>(&self, name: &str) -> &[T] {
        self.find(name).expect(NO_SUCH_ARRAY).elements()
    }

    /// The same, to write to.
    pub fn get_mut<T: Pod>(&mut self, name: &str) -> &mut [T] {
        let found = self.0.iter_mut().find(|(it, _)| it == name);
        let any: &mut dyn Any = &mut *found.expect(NO_SUCH_ARRAY).1.0;
        any.downcast_mut::<Vec<T>>().expect(WRONG_TYPE)
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Array> {
        let mut arrays = self.0.iter();
        arrays.find(|(it, _)| it == name).map(|(_, array)| array)
    }
}
