//! A case of any problem.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use crate::grid::geometry::Size;

/// Only its own problem can look inside it. A clone is cheap.
#[derive(Clone, Debug)]
pub(crate) struct Case {
    size: Size,
    cells: usize,
    content: Arc<dyn Content>,
}

trait Content: Any + Debug + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: Any + Debug + PartialEq + Send + Sync> Content for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

impl Case {
    pub fn new<T: Any + Debug + PartialEq + Send + Sync>(size: Size, content: T) -> Self {
        Self { size, cells: size.area(), content: Arc::new(content) }
    }

    /// Holds bytes that have no known structure. Each counts as a cell.
    pub fn of_bytes(bytes: Vec<u8>) -> Self {
        Self::new(Size::new(1, bytes.len()), bytes)
    }

    /// Gives what [`Self::of_bytes`] holds.
    pub fn bytes(&self) -> &[u8] {
        self.content::<Vec<u8>>()
    }

    /// For a case that has more to it than its grid.
    pub fn with_cells(self, cells: usize) -> Self {
        Self { cells, ..self }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn cells(&self) -> usize {
        self.cells
    }

    pub fn content<T: Any>(&self) -> &T {
        let content: &dyn Any = &*self.content;
        content.downcast_ref().expect("a case goes only to its own problem")
    }
}

impl PartialEq for Case {
    fn eq(&self, other: &Self) -> bool {
        self.content.equals(&*other.content)
    }
}

pub(crate) fn total_cells(cases: &[Case]) -> usize {
    cases.iter().map(Case::cells).sum()
}

/// Gives the size of the case that has the largest grid.
pub(crate) fn largest_size(cases: &[Case]) -> Size {
    cases.iter().map(Case::size).max_by_key(|size| size.area()).unwrap_or_default()
}
