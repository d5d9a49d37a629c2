// Package patch turns a model's edits into changes to a git tree, decides
// whether changes may be made, and shows them to people and to git.
//
// A patch is a list of [Change] values: each path's whole new bytes, against one
// base. There is nothing left to interpret when it is pushed, so what was
// approved is what lands. [Apply] makes one from edits, [Rules.Check] judges one
// without trusting where it came from, and [Diff] and [Mailbox] derive what they
// show from the same bytes.
//
// A base is a read-only [io/fs.FS] over a git tree that never follows links. It
// reports symbolic links as [io/fs.ModeSymlink], submodules as
// [io/fs.ModeIrregular], and a file's executable bit in its permissions.
package patch
