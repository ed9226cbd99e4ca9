package sequence

func (a *Allocator) AwaitRefills() { a.refills.Wait() }

var NoteUse = noteUse
