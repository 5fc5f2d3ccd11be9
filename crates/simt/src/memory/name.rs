//! How findings name a variable and an element of it.

/// A buffer or variable as its author knows it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Name {
    pub(crate) text: String,
    /// If unknown, an element is taken to be as large as the access.
    element_size: Option<u32>,
    /// The length of each dimension but the outermost.
    inner_extents: Vec<u64>,
    /// Whether it is known to be an array, or known to be none.
    pub(crate) is_array: Option<bool>,
}

impl Name {
    /// An array with one dimension. An element size of 0 means unknown.
    pub(crate) fn array(text: &str, element_size: u32) -> Self {
        Self {
            text: text.to_owned(),
            element_size: Some(element_size).filter(|&size| size > 0),
            inner_extents: Vec::new(),
            is_array: Some(true),
        }
    }

    pub(crate) fn variable(text: &str, shape: Option<&ptx::Shape>) -> Self {
        let extents = shape.map_or(&[][..], |shape| &shape.extents);
        Self {
            text: text.to_owned(),
            element_size: shape.map(|shape| shape.element_size),
            inner_extents: extents
                .iter()
                .skip(1)
                .map(|&extent| extent.max(1))
                .collect(),
            is_array: shape.map(|_| !extents.is_empty()),
        }
    }

    /// The element `offset` bytes in, such as `tile[3][16]`.
    pub(crate) fn element(&self, offset: i64, access_size: u32) -> String {
        let mut index = offset.div_euclid(self.element_size(access_size).into());
        if self.is_array == Some(false) && index == 0 {
            return self.text.clone();
        }
        let mut inner = String::new();
        for &extent in self.inner_extents.iter().rev() {
            inner.insert_str(0, &format!("[{}]", index.rem_euclid(extent as i64)));
            index = index.div_euclid(extent as i64);
        }
        format!("{}[{index}]{inner}", self.text)
    }

    /// A size in the author's terms, such as `1000 elements` or `16 × 17 elements`.
    pub(crate) fn extent(&self, bytes: u32, access_size: u32) -> String {
        let element_size = self.element_size(access_size);
        if !bytes.is_multiple_of(element_size) || self.is_array == Some(false) {
            return format!("{bytes} byte{}", if bytes == 1 { "" } else { "s" });
        }
        let elements = u64::from(bytes / element_size);
        let outer = elements / self.inner_extents.iter().product::<u64>();
        let inner = self
            .inner_extents
            .iter()
            .map(|extent| format!(" × {extent}"));
        let plural = if elements == 1 { "" } else { "s" };
        format!("{outer}{} element{plural}", inner.collect::<String>())
    }

    pub(crate) fn element_size(&self, access_size: u32) -> u32 {
        self.element_size.unwrap_or(access_size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn elements_are_named_as_in_the_source() {
        let shape = |extents: &[u64]| ptx::Shape {
            element_size: 4,
            extents: extents.to_vec(),
        };
        let tile = Name::variable("tile", Some(&shape(&[16, 17])));
        assert_eq!(tile.element(4 * (3 * 17 + 16), 4), "tile[3][16]");
        assert_eq!(tile.extent(4 * 16 * 17, 4), "16 × 17 elements");
        assert_eq!(
            Name::variable("sum", Some(&shape(&[]))).element(0, 4),
            "sum"
        );
        assert_eq!(Name::array("in", 4).element(-1, 1), "in[-1]");
        assert_eq!(Name::variable("bytes", None).element(6, 2), "bytes[3]");
    }
}
