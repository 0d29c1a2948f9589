# Model-labelled: a model wrote each goal and its lesson. The last four pairs share no word, on purpose.
- goal: Fix the bug where invoices show the wrong total
  lesson: Invoice amounts are stored in cents; divide only when displaying.
- goal: Add a migration that renames the customers table
  lesson: Migrations must be reversible, and are numbered by date.
- goal: Parse timestamps from the vendor's CSV export
  lesson: The vendor's timestamps have no zone, and are Berlin time.
- goal: Write release notes for version 3
  lesson: Release notes list breaking changes first, then fixes.
- goal: Speed up the slow dashboard query
  lesson: The dashboard query needs the index on orders.created_at.
- goal: Translate the onboarding email into French
  lesson: French translations address the reader as vous.
- goal: Add retries to the payment client
  lesson: Payment calls need an idempotency key before they may be retried.
- goal: Upgrade React to the next major version
  lesson: Upgrading React also needs the matching testing-library.
- goal: Write tests for the slug function
  lesson: Slugs keep digits and drop accents; test both.
- goal: Summarise the quarterly sales report
  lesson: Sales figures exclude VAT, and the quarter starts in February.
- goal: Resize uploaded images to thumbnails
  lesson: Strip EXIF data from uploads, after applying the rotation.
- goal: Paginate the list of users in the admin page
  lesson: Pagination uses cursors, never offsets.
- goal: Make the login form work with a screen reader
  lesson: Every form field needs a visible label, for screen readers.
- goal: Compare Postgres and MySQL for our shop
  lesson: The team runs Postgres 16 and has nobody who knows MySQL.
- goal: Deduplicate the newsletter's subscribers
  lesson: Compare subscribers' addresses in lower case.
- goal: Log failed webhook deliveries
  lesson: Logs are JSON, and must not hold a webhook's body.
- goal: Why do people abandon their baskets?
  lesson: Checkout drop-off is measured per session, not per visitor.
- goal: The app is sluggish on phones
  lesson: Mobile performance suffers most from the unminified chart bundle.
- goal: Let clients get their money back
  lesson: Refunds above 500 euros need a manager's sign-off.
- goal: Stop bots from flooding the sign-up page
  lesson: Throttle registration attempts by subnet.
