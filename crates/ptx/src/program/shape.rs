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
    /// What an element is, if it is a number or a pointer.
    pub scalar: Option<Scalar>,
}

/// How to read a value's bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// A signed integer, a `char` or an `enum`.
    Signed,
    /// An unsigned integer.
    Unsigned,
    /// A `bool`.
    Bool,
    /// A `float`, a `double` or a `half`, by its size.
    Float,
    /// An `__nv_bfloat16`.
    BFloat,
    /// A pointer or a reference. Only in a kernel's parameter or a module's variable does it say to what.
    Pointer(Option<Box<Shape>>),
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// Its name in the source, or nothing for a base class.
    pub name: String,
    /// Where it starts in the struct.
    pub offset: u32,
    /// Its own layout.
    pub shape: Shape,
}

impl Member {
    /// What the source calls it, as a member of `whole`.
    pub fn path(&self, whole: &str) -> String {
        match self.name.is_empty() {
            true => whole.to_owned(),
            false => format!("{whole}.{}", self.name),
        }
    }
}

impl Shape {
    /// An array with no members, or a scalar if there are no `extents`.
    pub fn new(element_size: u32, extents: &[u64]) -> Self {
        Self {
            element_size,
            extents: extents.to_vec(),
            members: Vec::new(),
            scalar: None,
        }
    }

    /// The bytes of what is left after `subscripts` of them: with none, those of the whole.
    pub fn size(&self, subscripts: usize) -> u64 {
        let extents = self.extents.iter().skip(subscripts);
        extents.fold(self.element_size.into(), |size, &extent| {
            size.saturating_mul(extent)
        })
    }

    /// The member that holds the byte `offset` into an element. A later one may lie in a base class's padding.
    pub fn member_at(&self, offset: u64) -> Option<&Member> {
        self.members.iter().rfind(|member| {
            offset
                .checked_sub(member.offset.into())
                .is_some_and(|within| within < member.shape.size(0))
        })
    }

    /// The scalar that starts at the byte `offset` into the whole, with its size.
    pub fn scalar_at(&self, offset: u64) -> Option<(&Scalar, u32)> {
        let within = offset % u64::from(self.element_size);
        match &self.scalar {
            Some(scalar) => (within == 0).then_some((scalar, self.element_size)),
            None => {
                let member = self.member_at(within)?;
                member.shape.scalar_at(within - u64::from(member.offset))
            }
        }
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
