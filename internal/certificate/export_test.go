package certificate

var NewStorage = newStorage
