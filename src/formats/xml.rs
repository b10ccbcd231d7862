//! Walks through an XML document without building its tree, so neither size nor nesting can exhaust the stack.
//!
//! Only XML's own five entities and character references are expanded. Namespaces are ignored, as GEXF has many.

use encoding_rs::Encoding;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

use super::scan::{self, Fault, MAX_DEPTH, Parsed, quote};

/// Names are in lower case, without a namespace's prefix.
#[derive(Clone)]
pub struct Element {
    pub name: String,
    pub line: usize,
    /// The text directly inside, which is complete at [`Step::Close`].
    pub text: String,
    attributes: Vec<(String, String)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Open,
    Close,
}

impl Element {
    fn new(tag: &BytesStart, line: usize) -> quick_xml::Result<Self> {
        let lower = |name: &[u8]| String::from_utf8_lossy(name).to_ascii_lowercase();
        let mut attributes = Vec::new();
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            attributes.push((lower(attribute.key.as_ref()), value.into()));
        }
        Ok(Self { name: lower(tag.local_name().as_ref()), line, text: String::new(), attributes })
    }

    pub fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == attribute).map(|(_, value)| value.as_str())
    }

    pub fn attribute(&self, name: &str) -> Parsed<&str> {
        self.get(name).ok_or_else(|| Fault::at(self.line, format!("{} has no attribute `{name}`", quote(&self.name))))
    }

    pub fn number(&self, attribute: &str) -> Parsed<f64> {
        scan::number(self.line, &format!("`{attribute}`,"), self.attribute(attribute)?.trim())
    }
}

/// The encoding that the declaration of an XML document names. A declaration that reads as ASCII is not in UTF-16,
/// whatever it says.
pub fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let document = bytes.trim_ascii_start();
    if !document.starts_with(b"<?xml") {
        return None;
    }
    let Ok(Event::Decl(declaration)) = Reader::from_reader(document).read_event() else { return None };
    Encoding::for_label(&declaration.encoding()?.ok()?).map(Encoding::output_encoding)
}

/// Whether one of the first lines opens an element called `root`.
pub fn has_root(head: &[&str], root: &str) -> bool {
    let opens = |tag: &str| {
        let name = tag.split(|c: char| c == '>' || c.is_whitespace()).next().unwrap_or_default();
        name.rsplit(':').next().is_some_and(|name| name.eq_ignore_ascii_case(root))
    };
    head.iter().filter(|line| line.starts_with('<')).any(|line| line.split('<').take(10).any(opens))
}

/// Calls `visit` as each element opens and closes, with the elements around it, outermost first.
pub fn walk(text: &str, mut visit: impl FnMut(Step, &Element, &[Element]) -> Parsed<()>) -> Parsed<()> {
    let text = text.trim_start_matches('\u{feff}');
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut open: Vec<Element> = Vec::new();
    let mut line = 1;
    let mut counted = 0;
    loop {
        while counted < reader.buffer_position() as usize {
            let ending = scan::line_ending(&text.as_bytes()[counted..]);
            line += usize::from(ending > 0);
            counted += ending.max(1);
        }
        let damaged = |cause: quick_xml::Error| {
            let is_at_end = !text.bytes().skip(counted).any(|byte| byte == b'>');
            let verdict = if is_at_end { "damaged or cut short" } else { "damaged" };
            let cause: String = cause.to_string().chars().filter(|c| !c.is_control()).take(200).collect();
            Fault::at(line, format!("the XML is {verdict}: {cause}"))
        };
        let piece = match reader.read_event().map_err(damaged)? {
            Event::Start(_) if open.len() == MAX_DEPTH => return Err(scan::too_deep(line)),
            Event::Start(tag) => {
                let element = Element::new(&tag, line).map_err(damaged)?;
                visit(Step::Open, &element, &open)?;
                open.push(element);
                continue;
            }
            Event::End(_) => {
                open.pop().map_or(Ok(()), |element| visit(Step::Close, &element, &open))?;
                continue;
            }
            Event::Eof => break,
            Event::Text(piece) => piece.decode(),
            Event::CData(piece) => piece.decode(),
            Event::GeneralRef(name) => {
                let entity = format!("&{};", String::from_utf8_lossy(&name));
                Ok(escape::unescape(&entity).map_err(|cause| damaged(cause.into()))?.into_owned().into())
            }
            _ => continue,
        };
        let piece = piece.map_err(|cause| damaged(cause.into()))?;
        if let Some(element) = open.last_mut().filter(|element| !(element.text.is_empty() && piece.trim().is_empty())) {
            element.text.push_str(&piece);
        }
    }
    open.last().map_or(Ok(()), |element| {
        Err(Fault::at(element.line, format!("{} is never closed: the file is cut short", quote(&element.name))))
    })
}

/// An element with all that lies in it, for documents of few elements.
pub struct Tree {
    element: Element,
    pub children: Vec<Tree>,
}

impl std::ops::Deref for Tree {
    type Target = Element;

    fn deref(&self) -> &Element {
        &self.element
    }
}

impl Tree {
    const MOST_ELEMENTS: usize = 100_000;

    pub fn parse(text: &str) -> Parsed<Self> {
        // The finished children of each element that is open, and of the document.
        let mut levels = vec![Vec::new()];
        let mut count = 0;
        walk(text, |step, element, _| {
            if step == Step::Open {
                count += 1;
                levels.push(Vec::new());
            } else if let Some(children) = levels.pop()
                && let Some(siblings) = levels.last_mut()
            {
                siblings.push(Self { element: element.clone(), children });
            }
            let too_many =
                || Fault::at(element.line, format!("this is past the limit of {} elements", Self::MOST_ELEMENTS));
            (count <= Self::MOST_ELEMENTS).then_some(()).ok_or_else(too_many)
        })?;
        levels.into_iter().flatten().next().ok_or_else(|| Fault::in_file("the XML has no element"))
    }

    /// The children of this name.
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn child<'a>(&'a self, name: &'a str) -> Parsed<&'a Self> {
        self.all(name)
            .next()
            .ok_or_else(|| Fault::at(self.line, format!("{} has no `{name}` in it", quote(&self.name))))
    }
}
