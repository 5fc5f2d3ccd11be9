//! How the source divides a variable into elements and members.

/// NVRTC does not describe a function's `__shared__` variables. An unused pointer to `tile`, whose
/// name is this and then `tile`, does so in its place.
pub const SHAPE_WITNESS: &str = "gpulab_shape_of_";

/// The layout of a variable: `float tile[16][17]` has elements of 4 bytes and extents `[16, 17]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The size of one element in bytes, or of the whole if it is no array. Never 0.
    pub element_size: u32,
    /// The length of each dimension, outermost first: none if it is no array, 0 where unknown.
    pub extents: Vec<u64>,
    /// If an element is a plain struct, all its members. Otherwise none.
    pub members: Vec<Member>,
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// Its name in the source.
    pub name: String,
    /// Where it starts in the struct.
    pub offset: u32,
    /// Its own layout.
    pub shape: Shape,
}

impl Shape {
    /// An array with no members, or a scalar if there are no `extents`.
    pub fn new(element_size: u32, extents: &[u64]) -> Self {
        Self {
            element_size,
            extents: extents.to_vec(),
            members: Vec::new(),
        }
    }

    /// The bytes of what is left after `subscripts` of them: with none, those of the whole.
    pub fn size(&self, subscripts: usize) -> u64 {
        let extents = self.extents.iter().skip(subscripts);
        extents.fold(self.element_size.into(), |size, &extent| {
            size.saturating_mul(extent)
        })
    }

    /// The member that holds the byte `offset` into an element.
    pub fn member_at(&self, offset: u64) -> Option<&Member> {
        self.members.iter().find(|member| {
            offset
                .checked_sub(member.offset.into())
                .is_some_and(|within| within < member.shape.size(0))
        })
    }

    /// Whether the byte `offset` into the whole lies between or after the members of a struct.
    pub fn is_padding(&self, offset: u64) -> bool {
        let within = offset % u64::from(self.element_size);
        match self.member_at(within) {
            Some(member) => member.shape.is_padding(within - u64::from(member.offset)),
            None => !self.members.is_empty(),
        }
    }
}
