"""Small synthetic datasets in the Paralex and CLDF standards."""

import json
from pathlib import Path

TERMS = "http://cldf.clld.org/v1.0/terms.rdf#"
PARALEX = {
    "verbs.package.json": json.dumps(
        {
            "resources": [
                {"name": "readme", "path": "README.md"},
                {"name": "forms", "path": ["data/a.csv", "data/b.csv"], "schema": {"fields": [{"name": "cell"}]}},
                {"name": "lexemes", "path": "data/lexemes.csv"},
            ]
        }
    ),
    "data/a.csv": "form_id,lexeme,cell,phon_form,orth_form,frequency\n"
    "1,pit.1,prs.sg,p i t͡s aɪ,pitzai,4\n2,pit.1,pst.sg,#DEF#,#DEF#,\n",
    "data/b.csv": "form_id,lexeme,cell,phon_form,orth_form,frequency\n"
    "3,lum,pst.sg,l uː m o,luumo,2\n4,lum,pst.sg,l uː m e,luume,1\n",
    "data/lexemes.csv": "lexeme_id,inflection_class,frequency\nlum,weak,3\npit.1,strong,4\n",
}


def _column(name, term=None, **more):
    return {"name": name, **({"propertyUrl": TERMS + term} if term else {}), **more}


CLDF = {
    "metadata.json": '{"title": "about the repository"}',
    "cldf/Wordlist-metadata.json": json.dumps(
        {
            "dialect": {"delimiter": "\t", "commentPrefix": "#"},
            "tables": [
                {
                    "url": "words.tsv",
                    "dc:conformsTo": TERMS + "FormTable",
                    "tableSchema": {
                        "columns": [
                            _column("key", "id"),
                            _column("doculect", "languageReference"),
                            _column("concept", "parameterReference", titles="Concept key"),
                            _column("word", "form", null=["", "n/a"]),
                            _column("sounds", "segments", separator="_", null="n/a"),
                        ]
                    },
                },
                {
                    "url": "concepts.csv",
                    "dc:conformsTo": TERMS + "ParameterTable",
                    "dialect": {"header": False},
                    "tableSchema": {"columns": [_column("cid", "id"), _column("Name"), _column("Cell")]},
                },
            ],
        }
    ),
    "cldf/words.tsv": "# a comment\nkey\tdoculect\tConcept key\tword\tsounds\n1\tnorth\thand\ttsaku\tts_a_+_k_u\n"
    "2\tnorth\thands\tn/a\tn/a\n3\tnorth\teye\tmaa\tm_aa/aː\n4\tsouth\thand\tsaku\ts_a_k_u\n",
    "cldf/concepts.csv": "hand,Hand,N;SG\nhands,Hands,N;PL\neye,Eye,N;SG\n",
}


def write_package(folder, files):
    for name, text in files.items():
        (file := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
