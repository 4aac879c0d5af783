//! The cue words, in lower case and separated by `|`. A word matches anywhere, so that compounds
//! and endings need no entries. `<` ties it to the start of a word, and `>` to the end.

/// What a one-time code is called.
pub const CODE: &str = "code>|codes>|<pin>|<token>|código|codigo|codice|<codi>|<cod>|<codul|kod>|\
    kode>|koden>|kodu|kodą|kodas>|kods>|kodem>|<kodi|kód|koodi|<kood|код|κωδικ|コード|番号|코드|번호|码|碼|\
    رمز|كود|<کد|קוד|รหัส|<mã>|<ma>|कोड|কোড";

/// Names that mean a one-time code with no further sign.
pub const ONE_TIME_CODE: &str = "<otp>|<totp>|<tan>|<mtan>|passcode|verifycode|one-time pass|one \
    time pass|one-time pin|einmalpasswort|einmalkennwort|验证码|驗證碼|校验码|动态码|認証コード|確認コード|認証番号|ワンタイム|\
    인증번호|인증 번호|인증 코드|ओटीपी";

pub const PASSWORD: &str = "password|passphrase|<pwd>|passwort|kennwort|mot de passe|contraseña|\
    contrasenya|<clave>|<senha|palavra-passe|wachtwoord|hasło|hasła|<heslo|<hesla|lösenord|\
    adgangskode|passord|salasan|jelsz|<parol|<şifre|lozink|<geslo|парол|パスワード|비밀번호|암호|密码|密碼|كلمة \
    المرور|كلمة السر|كلمة مرور|گذرواژه|رمز عبور|סיסמ|รหัสผ่าน|mật khẩu|kata sandi|पासवर्ड|κωδικό \
    πρόσβασης|κωδικού πρόσβασης";

/// Proving who one is, or getting into an account.
pub const SIGN_IN: &str = "sign in>|sign-in|signin>|signing in|log in>|log-in|login|logging in|\
    logon|log into|sign into|anmeld|einlogg|connexion|connecter|connectez|iniciar sesión|inicio de \
    sesión|inicia sesión|inicie sesión|<acceso|<acesso|<accesso|<accedi|<entrar|iniciar sessão|\
    inlog|aanmeld|logowani|zaloguj|přihl|prihl|logga in|inlogg|log ind|logg inn|kirjau|bejelentkez|\
    <giriş|oturum aç|autentific|<вход|войти|<вхід|увійти|σύνδεσ|ログイン|サインイン|로그인|登录|登入|登錄|الدخول|\
    ورود|התחבר|כניסה|เข้าสู่ระบบ|ลงชื่อเข้า|đăng nhập|<masuk|लॉगिन|साइन इन";

/// Verifying, resetting, recovering or activating an account.
pub const VERIFY: &str = "verif|vérif|weryfik|authenticat|authentifi|authentis|autentic|autentis|\
    autentyk|uwierzytel|<auth>|<2fa|<mfa|two-factor|two factor|two-step|2-step|zwei-faktor|deux \
    facteurs|one-time|one time|single-use|einmal|usage unique|un solo uso|uso único|monouso|\
    eenmalig|jednoraz|jednoráz|engångs|<reset|recover|<backup|<unlock|activat|aktivier|<activer|\
    <activez|<activar|<activa>|<ativa|<attiva|activeer|activeren|aktyw|aktiv|<validat|<valider|\
    <validez|<validar|security code|access code|magic link|sicherheitscode|zurücksetz|zurückzusetz|\
    wiederherstell|entsperr|réinitialis|récupér|déverrouill|déblo|code de sécurité|restablec|\
    recupera|desbloque|de seguridad|redefini|de segurança|reimpost|sblocc|di sicurezza|herstel|\
    ontgrendel|zresetuj|resetow|odzysk|odblok|ověř|overen|obnov|återställ|nulstil|tilbakestil|\
    palaut|nollaa|visszaállít|ellenőrz|doğrula|sıfırla|kurtarma|etkinleştir|сброс|восстанов|\
    активац|активир|разблок|одноразов|проверочн|верифик|скидан|скинути|віднов|επαλήθευ|επαναφορ|認証|\
    再設定|リセット|有効化|ロック解除|인증|재설정|초기화|복구|활성화|验证|驗證|重置|重設|找回|激活|啟用|解锁|تحقق|إعادة تعيين|تفعيل|بازنشانی|\
    بازیابی|فعال‌سازی|אימות|איפוס|รีเซ็ต|xác minh|xác thực|đặt lại|kích hoạt|kich hoat|atur ulang|\
    setel ulang|सत्याप|रीसेट";

/// Said of orders and bookings as often as of accounts.
pub const CONFIRM: &str = "confirm|confírm|bestätig|conferm|bevestig|potwierd|potvr|bekräft|\
    bekræft|bekreft|vahvist|megerősít|erősít|<onay|подтвер|підтвер|επιβεβα|確認|확인|确认|تأكيد|تأیید|\
    تایید|אישור|לאשר|ยืนยัน|xác nhận|konfirmasi|पुष्टि";

pub const INVITE: &str = "<invit|<einlad|eingeladen|<convi|uitnodig|uitgenodigd|zaprosz|zaprasz|\
    pozván|pozval|inbjud|<kutsu|meghív|<davet|приглаш|приглас|запрош|招待|초대|邀请|邀請|دعوة|دعوت|הזמנה|\
    เชิญ|lời mời|undang|set up your account|set up account|create your account|create an account|\
    complete your registration|complete registration|finish signing up|registrierung|inscription|\
    <registro|регистрац|注册";

/// It is short-lived, or is to be kept to oneself.
pub const FLEETING: &str = "expir|valid for|valid until|only valid|minute|minut|minuut|<dakika|\
    <menit|<perc|<phút|минут|хвилин|λεπτ|分間|分以内|分钟|分鐘|분 |دقائق|دقيقة|دقیقه|דקות|นาที|मिनट|gültig|\
    <caduca|<scade|verloopt|wygaś|有効期|유효|有效|not share|n't share|never share|not give|<ignor|not \
    request|n't request|n’t request|not you|wasn't you|works once|used once|игнорир|ігнору|никому|\
    無視|破棄|무시|忽略|تجاهل|نادیده|negeren|zignor|bortse";

/// Buying, travelling and deliveries, which have codes of their own.
pub const COMMERCE: &str = "<order|booking|reserv|réserv|<flight|itinerar|<hotel|check-in|boarding|\
    checkout|% off|discount|coupon|voucher|<promo|gift card|<parcel|shipment|shipped|tracking|\
    pickup|pick-up|<invoice|receipt|<ticket|bestell|buchung|gutschein|rabatt|rechnung|commande|\
    factur|fattur|<fatura|pedido|<ordine|prenotaz|descuento|desconto|<sconto|zamówi|objedná|\
    beställ|<tilau|sipariş|заказ|замовлен|бронир|скидк|注文|予約|クーポン|주문|예약|쿠폰|订单|訂單|优惠|سفارش|\
    คำสั่งซื้อ|đơn hàng|pesanan";

/// Right beside "code", these make it another kind of code.
pub const OTHER_CODE: &str = "<zip|postal|<post>|postcode|<area|<sort|<swift|<bic>|<bank code|\
    <country|<promo|discount|coupon|voucher|<gift|referral|<error|<exit|<status|<response|tracking|\
    booking|reserv|réserv|<order|<product|<item|<source|<qr|barcode|<bar>|<tax|<dress|<color|\
    <colour|unicode|<encode|<decode|xcode|vscode|<claude|<of conduct|<review|<door|<ticket|\
    <customer|gutschein|rabatt|fehler|buchung|bestell|réduction|commande|erreur|descuento|desconto|\
    rastre|seguimiento|pedido|sconto|fiscale|korting|pocztow|rabatow|промокод|товар|produit|\
    producto|artikel|заказ|ошибк|郵便|電話|注文|予約|クーポン|エラー|追跡|伝票|会員|우편|전화|주문|예약|쿠폰|운송장|订单|訂單|邮政|优惠|源代码|\
    号码|號碼|错误|二维";

/// Right before a number, these say what it is.
pub const NUMBER_LABEL: &str = "<order>|<invoice>|<ticket>|<issue>|<pr>|<build>|<case>|<no>|<nr>|\
    <id>|<ref>|<reference>|<suite>|<box>|<room>|<port>|<version>|<ending in>|<ending>|<call>|\
    <phone>|<tel>|<fax>|<flight>|<account number>|<order number>|<copyright>|©|№|<user>|<username>|\
    <line>|<ca>|<ny>|<wa>|<tx>";

pub const MEETING: &str = "<meeting|<zoom|<webex|microsoft teams|google meet|<webinar|dial in|\
    dial-in|join by phone|<conference|besprechung|<réunion|<reunión|<reunião|<riunione|vergadering|\
    конференц|ミーティング|会議|회의|会议|<wi-fi|<wifi|<wlan";

/// What the links in any mail's foot are called.
pub const FOOTER: &str = "unsubscrib|opt out|opt-out|preferences|privacy|<terms>|view in browser|\
    help center|help centre|abbestell|<abmelden|datenschutz|désabonn|désinscri|darse de baja|\
    cancelar suscrip|cancelar inscri|disiscri|afmelden|uitschrijven|отписа|配信停止|수신 거부|수신거부|退订";

/// What a key is called where it is given.
pub const KEY: &str = "api key|api_key|api-key|apikey|secret|access key|access_key|private key|\
    private_key|token|<bearer>|license key|recovery key";
