# van de Vijver, Uwambayinema and Chuang (2024); inflected by Emmanuel Uwambayinema. https://osf.io/jdaqb/
defaults: [/defaults_of/dataset/published]

features: [Lexeme, Person, Number, Tense, Voice, Mood, Extension, Aspect]
file: kinyarwandaVerbsExtensionsSylJuliaTestCombo.csv
url: https://raw.githubusercontent.com/nikolaibur/kinyarwanda_analyser_generator/b018aa925655bda5a749aefeafda0e88a73ebbd6/kinyarwandaVerbsExtensionsSylJuliaTestCombo.csv
sha256: 851b2f2637547633b34b260b6e46dcc58b8937978dcf0a788576c7ec91c20909
