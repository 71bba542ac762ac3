//! The parts of a Markdown page that show code.

pub(crate) struct Page {
    /// Each fenced block, with its fences.
    pub(crate) blocks: Vec<String>,
    /// What is between backticks in prose and tables.
    pub(crate) spans: Vec<String>,
}

impl Page {
    pub(crate) fn parse(text: &str) -> Self {
        let (mut blocks, mut prose, mut open_block) = (Vec::new(), String::new(), None::<String>);
        for line in text.split_inclusive('\n') {
            open_block = match (open_block, line.starts_with("```")) {
                (None, true) => Some(line.to_owned()),
                (Some(block), false) => Some(block + line),
                (Some(block), true) => {
                    blocks.push(block + line);
                    None
                }
                (None, false) => {
                    prose += line;
                    None
                }
            };
        }
        Self { blocks, spans: prose.split('`').skip(1).step_by(2).map(str::to_owned).collect() }
    }
}

/// The text under every heading that has a word starting with "upgrad", subheadings included.
pub(crate) fn upgrade_steps(changelog: &str) -> String {
    let (mut steps, mut section_level, mut is_in_block) = (String::new(), None, false);
    for line in changelog.split_inclusive('\n') {
        is_in_block ^= line.starts_with("```");
        let level = line.bytes().take_while(|&byte| byte == b'#').count();
        if level > 0 && !is_in_block && section_level.is_none_or(|section| level <= section) {
            section_level = line.to_lowercase().contains(" upgrad").then_some(level);
        }
        if section_level.is_some() {
            steps += line;
        }
    }
    steps
}
