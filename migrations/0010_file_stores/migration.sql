-- prisma/files.prisma says what the tables and columns mean.

CREATE TABLE file_stores (
  name       text PRIMARY KEY,
  location   text NOT NULL UNIQUE,
  chosen_at  timestamptz(6),
  scanned_at timestamptz(3)
);
INSERT INTO file_stores (name, location, chosen_at) VALUES ('postgres', 'postgres', now());

ALTER TABLE blobs ADD created_at timestamptz(3) NOT NULL DEFAULT now();

CREATE TABLE blob_holds (
  id         uuid PRIMARY KEY,
  up_to      timestamptz(3),
  expires_at timestamptz(3) NOT NULL
);
