//! A formula as MathML, which the browser typesets.

use prose::Formula;
use sycamore::prelude::*;
use sycamore::web::{HtmlNode, ViewHtmlNode};

const NAMESPACE: &str = "http://www.w3.org/1998/Math/MathML";

/// It keeps its source, by which it is found. What cannot be typeset shows as that.
pub fn math(source: String, is_display: bool) -> View {
    let Some(node) = prose::typeset(&source, is_display).and_then(|formula| build(&formula)) else {
        return view! { code { (source) } };
    };
    let (formula, title) = (View::from_node(HtmlNode::from_web_sys(node)), source.trim().to_owned());
    let (display, tabindex) = (is_display.then_some(""), is_display.then_some("0"));
    view! { span(class="math", title=title, data-source=source, data-display=display, tabindex=tabindex) { (formula) } }
}

fn build(formula: &Formula) -> Option<web_sys::Node> {
    match formula {
        Formula::Text(text) => Some(document().create_text_node(text).into()),
        Formula::Element { tag, attributes, children } => {
            let element = document().create_element_ns(Some(NAMESPACE), tag).ok()?;
            for (name, value) in attributes {
                element.set_attribute(name, value).ok()?;
            }
            for child in children {
                element.append_child(&build(child)?).ok()?;
            }
            Some(element.into())
        }
    }
}
