# A dimension for each feature, or without features for each form.
defaults: [/defaults_of/semantics/one_hot]
