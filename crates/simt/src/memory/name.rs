//! How findings name a variable and an element of it.

use ptx::Shape;

/// A buffer or variable as its author knows it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Name {
    pub(crate) text: String,
    /// If unknown, it is taken for an array whose elements are as large as the access.
    shape: Option<Shape>,
    /// Whether it is known to be an array, or known to be none.
    pub(crate) is_array: Option<bool>,
}

impl Name {
    /// An array with one dimension. An element size of 0 means unknown.
    pub(crate) fn array(text: &str, element_size: u32) -> Self {
        Self {
            text: text.to_owned(),
            shape: (element_size > 0).then(|| Shape::new(element_size, &[0])),
            is_array: Some(true),
        }
    }

    pub(crate) fn variable(text: &str, shape: Option<&Shape>) -> Self {
        Self {
            text: text.to_owned(),
            shape: shape.cloned(),
            is_array: shape.map(|shape| !shape.extents.is_empty()),
        }
    }

    pub(crate) fn shape(&self) -> Option<&Shape> {
        self.shape.as_ref()
    }

    /// Whether it was allocated, rather than declared.
    pub(crate) fn is_allocation(&self) -> bool {
        self.is_array == Some(true) && self.shape().is_none_or(|it| it.extents.first() == Some(&0))
    }

    /// Whether it is known what its elements are.
    pub(crate) fn is_typed(&self) -> bool {
        self.shape()
            .is_some_and(|it| it.scalar.is_some() || !it.members.is_empty())
    }

    /// The same array, as a pointer to `target` sees it. Its elements keep their numbers.
    pub(crate) fn holding(&self, target: &Shape) -> Self {
        let size = self.element_size(target.element_size);
        let (mut shape, outer) = match target.scalar_at(0) {
            _ if self.shape().is_some_and(|it| it.extents != [0]) => return self.clone(),
            _ if size == target.element_size => (target.clone(), vec![0]),
            _ if size.is_multiple_of(target.element_size) => {
                (target.clone(), vec![0, (size / target.element_size).into()])
            }
            Some((scalar, own)) if own == size => {
                let scalar = Some(scalar.clone());
                (
                    Shape {
                        scalar,
                        ..Shape::new(size, &[])
                    },
                    vec![0],
                )
            }
            _ => return self.clone(),
        };
        shape.extents = outer;
        Self::variable(&self.text, Some(&shape))
    }

    /// The element `offset` bytes in, such as `tile[3][16]` or `pairs[8].first`.
    pub(crate) fn element(&self, offset: i64, access_size: u32) -> String {
        self.path(offset, access_size, None)
    }

    /// The row or member that starts `offset` bytes in, and whose elements are `stride` bytes apart.
    pub(crate) fn inner_array(&self, offset: i64, stride: u32) -> String {
        self.path(offset, 1, Some(stride.into()))
    }

    fn path(&self, mut offset: i64, access_size: u32, last_stride: Option<u64>) -> String {
        let Some(mut shape) = self.shape.as_ref() else {
            return format!("{}[{}]", self.text, offset.div_euclid(access_size.into()));
        };
        let mut path = self.text.clone();
        let is_inside = (0..shape.element_size.into()).contains(&offset);
        let mut subscripts = shape.extents.len().max(usize::from(!is_inside));
        loop {
            for stride in (1..=subscripts).map(|done| shape.size(done)) {
                if Some(stride) == last_stride && path != self.text {
                    return path;
                }
                let stride = (stride as i64).max(1);
                path += &format!("[{}]", offset.div_euclid(stride));
                offset = offset.rem_euclid(stride);
            }
            let member = shape.member_at(offset as u64);
            let Some(member) = member.filter(|it| it.shape.size(0) >= access_size.into()) else {
                return path;
            };
            path = member.path(&path);
            offset -= i64::from(member.offset);
            (shape, subscripts) = (&member.shape, member.shape.extents.len());
        }
    }

    /// A size in the author's terms, such as `1000 elements` or `16 × 17 elements`.
    pub(crate) fn extent(&self, bytes: u32, access_size: u32) -> String {
        let element_size = self.element_size(access_size);
        if !bytes.is_multiple_of(element_size) || self.is_array == Some(false) {
            return format!("{bytes} byte{}", if bytes == 1 { "" } else { "s" });
        }
        let elements = u64::from(bytes / element_size);
        let inner = self
            .shape
            .iter()
            .flat_map(|shape| shape.extents.iter().skip(1));
        let outer = inner
            .clone()
            .fold(elements, |left, &extent| left / extent.max(1));
        let inner: String = inner.map(|extent| format!(" × {extent}")).collect();
        let plural = if elements == 1 { "" } else { "s" };
        format!("{outer}{inner} element{plural}")
    }

    pub(crate) fn element_size(&self, access_size: u32) -> u32 {
        self.shape
            .as_ref()
            .map_or(access_size, |shape| shape.element_size)
    }

    /// Whether the byte at `offset` is known to belong to no member of its struct.
    pub(crate) fn is_padding(&self, offset: u32) -> bool {
        self.shape
            .as_ref()
            .is_some_and(|shape| shape.is_padding(offset.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn elements_are_named_as_in_the_source() {
        let shape = |extents: &[u64]| Shape::new(4, extents);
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

    #[test]
    fn members_are_named_and_their_padding_is_known() {
        let member = |name: &str, offset, shape| ptx::Member {
            name: name.to_owned(),
            offset,
            shape,
        };
        let members = vec![
            member("tag", 0, Shape::new(1, &[])),
            member("keys", 4, Shape::new(4, &[3])),
        ];
        let nodes = Name::variable(
            "nodes",
            Some(&Shape {
                members,
                ..Shape::new(16, &[8])
            }),
        );
        assert_eq!(nodes.element(16 * 8 + 12, 4), "nodes[8].keys[2]");
        assert_eq!(nodes.element(16, 16), "nodes[1]");
        assert_eq!(nodes.inner_array(16 + 4, 4), "nodes[1].keys");
        assert_eq!(
            [16, 17, 20].map(|at| nodes.is_padding(at)),
            [false, true, false]
        );
    }
}
