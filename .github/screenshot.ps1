# Saves the main screen as a PNG file.
param([Parameter(Mandatory)][string]$File)
Add-Type -AssemblyName System.Windows.Forms, System.Drawing
[System.Drawing.Rectangle]$bounds = [System.Windows.Forms.Screen]::PrimaryScreen.Bounds
[System.Drawing.Bitmap]$picture = [System.Drawing.Bitmap]::new($bounds.Width, $bounds.Height)
[System.Drawing.Graphics]::FromImage($picture).CopyFromScreen($bounds.Location, [System.Drawing.Point]::Empty, $bounds.Size)
$picture.Save((Join-Path $PWD $File))
