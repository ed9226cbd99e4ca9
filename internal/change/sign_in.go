package change

// The ID of an invitation's change is the invitation's. That of the others is the account's.
const (
	SessionStarted     Kind = "session.started"
	SessionEnded       Kind = "session.ended"
	CredentialsEdited  Kind = "credentials.edited"
	ResetCreated       Kind = "reset.created"
	InvitationCreated  Kind = "invitation.created"
	InvitationAccepted Kind = "invitation.accepted"
	InvitationRevoked  Kind = "invitation.revoked"
)
