//! What must hold of an address, whatever it says.

use super::address::Address;
use super::sites::project_elsewhere;
use crate::config::ForgeKind;

/// A token goes to the host that was named: a project's page is on its site, and reads back as the same project.
pub fn urls(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    for mut address in [Address::parse(&text), Address::of_page(&text)].into_iter().flatten() {
        address.take_pull();
        for kind in [ForgeKind::Github, ForgeKind::Gitlab, ForgeKind::Gitea, ForgeKind::Azure] {
            let Some(project) = project_elsewhere(kind, &address) else { continue };
            let url = project.url();
            assert!(url.bytes().all(|byte| byte.is_ascii_graphic()), "{url:?}");
            if let Ok(page) = reqwest::Url::parse(&url) {
                assert_eq!(page.origin(), reqwest::Url::parse(&project.site).expect("a site").origin());
                assert_eq!((page.username(), page.query(), page.fragment()), ("", None, None), "{url}");
                assert!(url.ends_with(page.path()), "{url} leads to {page}");
            }
            assert_eq!(project.in_usual_form().kind, kind);
        }
    }
}
