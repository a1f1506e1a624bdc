"""From files to a checked lexicon, its meanings and its split."""
