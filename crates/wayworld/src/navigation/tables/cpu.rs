//! SIMD dispatch and prefetching, where the processor has them. Neither changes a result.

/// Runs `work` as compiled for AVX2 if the processor has it. Only what is inlined into `work` is
/// compiled twice, so it and all that it calls should be `#[inline(always)]`.
#[inline(always)]
pub(crate) fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn wide<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the one feature that `wide` needs has just been detected.
        #[expect(unsafe_code)]
        return unsafe { wide(work) };
    }
    work()
}

/// Starts loading the cache line at which a value begins, without waiting for it.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has SSE, and a prefetch neither reads nor faults.
        #[expect(unsafe_code)]
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast());
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}
