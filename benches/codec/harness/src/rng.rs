//! Seeded test data.

/// A xorshift generator: the same values on every machine and in every program.
pub struct Rng(u64);

impl Default for Rng {
    fn default() -> Self {
        Rng(0x9e37_79b9_7f4a_7c15)
    }
}

impl Rng {
    pub(crate) fn word(&mut self) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0.wrapping_mul(0x2545_f491_4f6c_dd1d)
    }

    pub(crate) fn range(&mut self, low: u64, high: u64) -> u64 {
        low + (self.word() >> 16) % (high - low + 1)
    }

    pub(crate) fn coin(&mut self) -> bool {
        self.word() >> 63 == 1
    }

    /// A non-negative number whose bit width is uniform in `low..=high`.
    pub(crate) fn bits(&mut self, low: u64, high: u64) -> i64 {
        (self.word() >> (64 - self.range(low, high))) as i64
    }

    pub(crate) fn money(&mut self) -> f64 {
        self.range(100, 50_000) as f64 / 100.0
    }

    /// Syllables rather than noise, so that container blocks compress.
    pub(crate) fn text(&mut self, low: u64, high: u64) -> String {
        const PARTS: [&str; 8] = ["mar", "ten", "lis", "son", "ber", "ka-", "vio", "dra"];
        let len = self.range(low, high) as usize;
        let mut text = String::with_capacity(len + 2);
        while text.len() < len {
            text.push_str(PARTS[self.range(0, 7) as usize]);
        }
        text.truncate(len);
        text
    }

    /// Characters of one to four bytes, in runs of one script.
    pub(crate) fn world_text(&mut self, low: u64, high: u64) -> String {
        const PARTS: [&str; 8] = ["größe ", "café ", "привет ", "γειά ", "東京都", "한국어 ", "مرحبا ", "🙂"];
        (0..self.range(low, high)).map(|_| PARTS[self.range(0, 7) as usize]).collect()
    }

    pub(crate) fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.coin().then(|| make(self))
    }
}
