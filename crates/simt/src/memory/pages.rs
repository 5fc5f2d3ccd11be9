//! Large blocks of zeros, which the system provides when they are first touched.

use bytemuck::Zeroable;

/// A list of so many zeros.
pub(crate) fn zeroed<T: Zeroable>(count: usize) -> Vec<T> {
    let mut list = bytemuck::zeroed_vec(count);
    prefer_huge_pages(&mut list);
    list
}

/// Providing small pages one by one takes Linux several times as long as a kernel takes to fill them.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "no safe call gives advice on a vector's memory")]
fn prefer_huge_pages<T>(list: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let (start, bytes) = (list.as_mut_ptr().cast::<u8>(), size_of_val(list));
    let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
    let length = bytes.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        // SAFETY: the range lies within the list, and this advice leaves its contents as they are.
        // If it is refused, the pages are small.
        unsafe { libc::madvise(start.add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages<T>(_: &mut [T]) {}
