vector_add = executable('vector-add', 'vector-add.c', dependencies: gpuc_dep)
