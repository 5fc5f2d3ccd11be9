//! Lowers the tensor cores' instructions. Their loads and stores become ordinary ones, with a
//! rearrangement after or before.

use ptx::{
    Address, Comparison, Fragment, Matrix, Multiply, Opcode, Operand, Part, Reg, Special, Tile,
    Transfer, Type,
};

use super::builder::{Builder, Lowered};
use super::frame::Frame;
use crate::kernel::{AccessKind, Guard, Input, MemoryOp, Purpose, Task, TaskKind, Value};
use crate::registers::{Class, LANES, Slot};
use crate::tensor::{Layout, MAX_ROWS, Product, Rearrangement, Staging};

/// One access by the first `lanes` lanes, each at its own address.
struct Pass {
    op: MemoryOp,
    lanes: u32,
}

impl Builder<'_> {
    pub(super) fn lower_matrix(&mut self, frame: &Frame, matrix: &Matrix) -> Lowered {
        match matrix {
            Matrix::Rows {
                transfer,
                address,
                is_transposed,
            } => {
                let (kind, rows) = self.fragment_rows(frame, transfer, Type::B32)?;
                let op = self.memory_op(frame, kind, *address, Type::B32, 4)?;
                let rearrangement =
                    Rearrangement::of_rows(rows.len(), *is_transposed, !op.writes());
                let lanes = 8 * rows.len() as u32;
                self.stage(vec![Pass { op, lanes }], rearrangement, rows)
            }
            Matrix::Tile(tile) => self.lower_tile(frame, tile),
            Matrix::Transpose { dst, src } => {
                let sources = vec![self.row(frame, *src)?];
                self.rearrange(
                    Rearrangement::transposing(),
                    sources,
                    vec![frame.register(*dst).slot],
                );
                Ok(())
            }
            Matrix::Multiply(multiply) => self.lower_multiply(frame, multiply),
        }
    }

    fn lower_multiply(&mut self, frame: &Frame, multiply: &Multiply) -> Lowered {
        let [.., sum] = multiply.fragments;
        let results = result_rows(frame, &multiply.dst, sum.ty);
        let (mut sources, mut matrices) = (Vec::new(), [(self.layout(sum, &results)?, 0); 4]);
        for ((operands, fragment), matrix) in multiply
            .src
            .iter()
            .zip(multiply.fragments)
            .zip(&mut matrices)
        {
            let rows = self.part_rows(frame, operands.iter().copied(), fragment.ty)?;
            *matrix = (self.layout(fragment, &rows)?, sources.len());
            sources.extend(rows);
        }
        let product = Product::new(matrices, multiply.saturates)
            .ok_or_else(|| self.unsupported_shape(sum))?;
        self.push_task(Task {
            sources,
            results,
            ..Task::bare(TaskKind::Multiply(product))
        });
        Ok(())
    }

    fn lower_tile(&mut self, frame: &Frame, tile: &Tile) -> Lowered {
        let (kind, rows) = self.fragment_rows(frame, &tile.transfer, tile.fragment.ty)?;
        let layout = self.layout(tile.fragment, &rows)?;
        let staging = Staging::new(layout, tile.is_column_major);
        if staging.piece < 4
            || (staging.count.div_ceil(LANES as u32) * staging.piece / 4) as usize > MAX_ROWS
        {
            return Err(self.unsupported_shape(tile.fragment));
        }
        let stride = self.operand(
            frame,
            tile.stride
                .unwrap_or(Operand::Immediate(staging.length.into())),
        )?;
        let mut passes = Vec::new();
        for first in (0..staging.count).step_by(LANES) {
            let starts = std::array::from_fn(|lane| staging.start(first + lane as u32));
            let op = self.piece(
                frame,
                (kind, tile.address),
                (starts, stride),
                [tile.fragment.ty.size(), staging.piece],
            )?;
            passes.push(Pass {
                op,
                lanes: staging.count - first,
            });
        }
        let loads = matches!(kind, AccessKind::Load);
        self.stage(
            passes,
            Rearrangement::of_tile(layout, &staging, loads),
            rows,
        )
    }

    /// The access of each lane's piece, given its line and its byte in that, and the elements
    /// between two lines.
    fn piece(
        &mut self,
        frame: &Frame,
        (kind, tile): (AccessKind, Address),
        (starts, stride): ([[u32; 2]; LANES], Value),
        [element_size, piece_size]: [u32; 2],
    ) -> Lowered<MemoryOp> {
        let op = self.memory_op(frame, kind, tile, Type::B32, piece_size as usize / 4)?;
        let line = self.input(Input::ByLane(
            starts.map(|[line, _]| (line * element_size) as u8),
        ));
        let byte = self.input(Input::ByLane(starts.map(|[_, byte]| byte as u8)));
        let [first, in_line, address] = [(); 3].map(|()| self.register(Class::Wide));
        self.emit(
            Opcode::Pack(2),
            Type::B64,
            first,
            &op.address.map(Value::narrow),
        )?;
        self.emit(
            Opcode::Mad(Part::Wide),
            Type::S32,
            in_line,
            &[line, stride, first],
        )?;
        self.emit(Opcode::Add, Type::U64, address, &[in_line, byte])?;
        Ok(MemoryOp {
            address: [address.slot, address.slot + 1],
            ..op
        })
    }

    /// Makes the passes through rows of their own. The lanes meet both before and after them.
    fn stage(
        &mut self,
        passes: Vec<Pass>,
        rearrangement: Rearrangement,
        fragment: Vec<Slot>,
    ) -> Lowered {
        let (words, stores) = (passes[0].op.size as usize / 4, passes[0].op.writes());
        let staged: Vec<_> = (0..passes.len() * words)
            .map(|_| self.register(Class::Narrow).slot)
            .collect();
        let meeting = (Rearrangement::default(), Vec::new(), Vec::new());
        let [before, after] = match stores {
            true => [(rearrangement, fragment, staged.clone()), meeting],
            false => [meeting, (rearrangement, staged.clone(), fragment)],
        };
        self.rearrange(before.0, before.1, before.2);
        for (Pass { mut op, lanes }, rows) in passes.into_iter().zip(staged.chunks(words)) {
            *(if stores {
                &mut op.values
            } else {
                &mut op.results
            }) = rows.to_vec();
            self.guard = self.first_lanes(lanes)?;
            self.push_access(MemoryOp {
                purpose: Purpose::Tile,
                ..op
            });
            self.guard = Guard::ALWAYS;
        }
        self.rearrange(after.0, after.1, after.2);
        Ok(())
    }

    fn rearrange(&mut self, rearrangement: Rearrangement, sources: Vec<Slot>, results: Vec<Slot>) {
        self.push_task(Task {
            sources,
            results,
            ..Task::bare(TaskKind::Rearrange(rearrangement))
        });
    }

    fn first_lanes(&mut self, count: u32) -> Lowered<Guard> {
        const LESS: Comparison = Comparison {
            less: true,
            equal: false,
            greater: false,
            unordered: false,
            combine: None,
        };
        if count >= LANES as u32 {
            return Ok(Guard::ALWAYS);
        }
        let sources = [
            self.input(Input::Special(Special::LaneId)),
            self.constant(count.into()),
        ];
        let holds = self.register(Class::Predicate);
        self.emit(Opcode::Setp(LESS), Type::U32, holds, &sources)?;
        Ok(Guard {
            predicate: holds.slot,
            flip: 0,
        })
    }

    fn fragment_rows(
        &mut self,
        frame: &Frame,
        transfer: &Transfer,
        ty: Type,
    ) -> Lowered<(AccessKind, Vec<Slot>)> {
        Ok(match transfer {
            Transfer::Load(dst) => (AccessKind::Load, result_rows(frame, dst, ty)),
            Transfer::Store(src) => (
                AccessKind::Store,
                self.part_rows(frame, src.iter().copied(), ty)?,
            ),
        })
    }

    fn layout(&self, fragment: Fragment, rows: &[Slot]) -> Lowered<Layout> {
        Layout::new(fragment, rows.len()).ok_or_else(|| self.unsupported_shape(fragment))
    }

    fn unsupported_shape(
        &self,
        Fragment {
            shape: [m, n, k],
            ty,
            ..
        }: Fragment,
    ) -> crate::LaunchError {
        self.unsupported(&format!("mma.m{m}n{n}k{k}.{ty:?}").to_lowercase())
    }
}

fn result_rows(frame: &Frame, registers: &[Reg], ty: Type) -> Vec<Slot> {
    let rows = |&reg| {
        frame
            .register(reg)
            .rows()
            .take(ty.size().div_ceil(4) as usize)
    };
    registers.iter().flat_map(rows).collect()
}
