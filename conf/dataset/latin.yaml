# Baayen, Chuang and Blevins (2018), from the JudiLing repository (MIT).
defaults: [/defaults_of/dataset/published]

features: [Lexeme, Person, Number, Tense, Voice, Mood]
file: latin.csv
url: https://raw.githubusercontent.com/quantling/JudiLing.jl/db043d30fbe33a031e12d76d1585a09975e873c6/examples/data/latin.csv
sha256: c2532c4c44196dc78dcf364c0fca61f4b3e2f06b0ce2e74ddf023f5c3596eba9
