-- What a music shop would ask of the Chinook sample database (github.com/lerocha/chinook-database).

-- name: album_tracks
SELECT Name, Milliseconds FROM Track WHERE AlbumId = 141 ORDER BY Name;

-- name: artist_tracks
SELECT al.Title, t.Name FROM Artist ar JOIN Album al USING (ArtistId) JOIN Track t USING (AlbumId) WHERE ar.Name = 'Queen';

-- name: customer_by_email
SELECT * FROM Customer WHERE Email = 'luisg@embraer.com.br';

-- name: customer_invoices
SELECT * FROM Invoice WHERE CustomerId = 17 ORDER BY InvoiceDate DESC;

-- name: invoice_lines
SELECT t.Name, l.UnitPrice, l.Quantity FROM InvoiceLine l JOIN Track t USING (TrackId) WHERE l.InvoiceId = 98;

-- name: track_sales
SELECT count(*), sum(UnitPrice * Quantity) FROM InvoiceLine WHERE TrackId = 2;

-- name: track_playlists
SELECT p.Name FROM PlaylistTrack pt JOIN Playlist p USING (PlaylistId) WHERE pt.TrackId = 3402;

-- name: longest_in_genre
SELECT t.Name, t.Milliseconds FROM Track t JOIN Genre g USING (GenreId) WHERE g.Name = 'Jazz' ORDER BY t.Milliseconds DESC LIMIT 10;

-- name: sales_by_country
SELECT BillingCountry, sum(Total) FROM Invoice GROUP BY BillingCountry ORDER BY 2 DESC;

-- name: customer_genres
SELECT g.Name, count(*) FROM Invoice i JOIN InvoiceLine l USING (InvoiceId) JOIN Track t USING (TrackId)
JOIN Genre g USING (GenreId) WHERE i.CustomerId = 5 GROUP BY g.Name;

-- name: unsold_on_album
SELECT Name FROM Track t WHERE AlbumId = 23 AND NOT EXISTS (SELECT 1 FROM InvoiceLine l WHERE l.TrackId = t.TrackId);

-- name: rep_sales
SELECT e.LastName, sum(i.Total) FROM Employee e JOIN Customer c ON c.SupportRepId = e.EmployeeId
JOIN Invoice i USING (CustomerId) GROUP BY e.EmployeeId;

-- name: by_composer
SELECT Name FROM Track WHERE Composer = 'Miles Davis';
