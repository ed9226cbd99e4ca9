-- The tables of the first release, with one click and a journal that is stored up to position 7.
CREATE TABLE clicks (
	journal UUID, journal_offset UBIGINT, clicked_at TIMESTAMP, link_id BIGINT, space_id BIGINT, domain_id BIGINT,
	visitor_hash UBIGINT, address_hash UBIGINT, bot BOOLEAN, country_id UINTEGER, region_id UINTEGER, city_id UINTEGER,
	device_id UINTEGER, os_id UINTEGER, browser_id UINTEGER, language_id UINTEGER, referrer_id UINTEGER, source_id UINTEGER,
	utm_source_id UINTEGER, utm_medium_id UINTEGER, utm_campaign_id UINTEGER, variant_id UINTEGER, user_agent_id UINTEGER,
	referrer_url_id UINTEGER);
CREATE TABLE texts (id UINTEGER, text VARCHAR);
CREATE TABLE positions (journal UUID NOT NULL, stored_to UBIGINT NOT NULL);
CREATE TABLE schema_version AS SELECT 1 AS version;
INSERT INTO texts VALUES (0, ''), (1, 'country');
INSERT INTO clicks VALUES (
	'00000000-0000-4000-8000-000000000001', 0, '2025-01-01', 1, 1, 1, 5, 6, false, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
INSERT INTO positions VALUES ('00000000-0000-4000-8000-000000000001', 7);
