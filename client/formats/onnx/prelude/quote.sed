# Turns the lines of the prelude into the items of a C array, without comments and indentation.
s/^ *//
/^#/d
/^$/d
s/["\\]/\\&/g
s/.*/"&",/
