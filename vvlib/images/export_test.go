package images

// Read lets the tests read arrays from memory.
var Read = readArraySet
