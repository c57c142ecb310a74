//! `tazo prototype`. The browser test clicks through its pages.

use std::fs;

use crate::Folder;
use crate::crud::library;

fn pages(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path("out")).unwrap();
    entries
        .map(|it| fs::read_to_string(it.unwrap().path()).unwrap())
        .collect()
}

#[test]
fn steps_have_the_fields_of_their_objects_and_every_link_leads_to_a_page() {
    let folder = library();
    (folder.run("prototype library.puml -o out").exits(0)).prints("for 6 use cases");
    let pages = pages(&folder);
    let has = |title: &str, parts: &[&str]| {
        let page = pages
            .iter()
            .find(|it| it.contains(&format!("<h1>{title}</h1>")))
            .expect(title);
        (parts.iter()).for_each(|part| assert!(page.contains(part), "{part} in {page}"));
    };
    has(
        "enter personal details",
        &[
            r#"name="email" type="email""#,
            r#"type="checkbox" checked"#,
            "<h2>member exists?</h2>",
        ],
    );
    has(
        "describe the book",
        &[
            "<option>Audio</option>",
            "<textarea",
            r#"type="number" value="1""#,
        ],
    );
    has(
        "show the book and the loan",
        &[">‹title›</output>", ">‹due›</output>"],
    );
    has(
        "welcome the member",
        &["Afterwards: LoggedIn, member is bound"],
    );
    has("Use cases", &["needs not LoggedIn"]);
    for link in pages.iter().flat_map(|page| page.split("href=\"").skip(1)) {
        assert!(
            folder
                .path("out")
                .join(link.split(['"', '#']).next().unwrap())
                .is_file()
        );
    }
}

#[test]
fn users_text_stays_text() {
    let name = "\"'&lt;/script&gt;&lt;img src=x&gt;{{7*7}}";
    let model = example_with(name);
    let folder = Folder::with(&[("a.uml", &model)]);
    folder.run("prototype a.uml -o out").exits(0);
    let pages = pages(&folder);
    assert_eq!(pages.len(), 3);
    for page in pages {
        assert!(page.contains("&lt;img src=x&gt;{{7*7}}"), "{page}");
        assert!(!page.contains("<img") && !page.contains("\"'"), "{page}");
        assert_eq!(page.matches("</script>").count(), 1);
    }
}

/// The XMI example, with a text added to the name of each action, object, class and attribute.
fn example_with(text: &str) -> String {
    let text = text.replace('"', "&quot;");
    let names = [
        "Loan",
        "renewals",
        "Renew a loan",
        "scan the book",
        "loan",
        "overdue?",
        "show loan",
        "yes",
    ];
    names
        .iter()
        .fold(crate::example("library/renew.uml"), |model, name| {
            model.replace(&format!("\"{name}\""), &format!("\"{name} {text}\""))
        })
}

#[test]
fn only_earlier_pages_are_replaced() {
    let folder = library();
    folder.write("out/notes.txt", "mine");
    folder.run("prototype library.puml -o out").exits(0);
    (folder.run("prototype renew.puml -o out").exits(0)).prints("3 pages for 1 use case");
    assert_eq!(
        (pages(&folder).len(), &*folder.read("out/notes.txt")),
        (4, "mine")
    );
    folder.write("out/index.html", "mine");
    (folder.run("prototype renew.puml -o out").exits(2)).complains("is no page of a prototype");
    assert_eq!(
        (pages(&folder).len(), &*folder.read("out/index.html")),
        (4, "mine")
    );
    (folder.run("prototype renew.puml -o renew.uml").exits(2)).complains("cannot create");
}
